# Which features help to predict how diabetes progresses? Each learner lacks one.
datasets:
  diabetes: sklearn:diabetes
learners:
  all: linear
  no bmi: {use: linear, drop: [bmi]}
  no age: {use: linear, drop: [age]}
baseline: all
