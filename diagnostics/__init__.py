"""The science of ML Rounds: arrays and frames in, frozen results out."""
