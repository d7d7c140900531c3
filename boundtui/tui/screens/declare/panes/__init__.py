"""The parts of the Declare screen. Each draws from the model, and never changes it."""
