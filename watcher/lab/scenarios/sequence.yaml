about: Is the state of a task tracked when every step builds on the last?
test: sequence
depths: [10, 15]
