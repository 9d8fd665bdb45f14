about: Is the state of resources tracked when they also change unseen?
test: resources
depths: [10, 15]
