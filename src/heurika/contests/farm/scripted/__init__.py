"""The scripted player. It has no memory and chooses in the learner's action space, so it can label any state."""
