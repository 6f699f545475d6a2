"""The RL-CONGEST model."""
