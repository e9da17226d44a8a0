"""Is learner A really better than learner B on your data?"""
