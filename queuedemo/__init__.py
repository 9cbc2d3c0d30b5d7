"""A replay of TensorFlow 1's queues, runners and coordinator, for teaching.

Imports point one way: cli -> view -> analysis -> engine -> scenario.
"""

__version__ = "0.1.0"
