"""Speed, memory and accuracy beside the yardsticks. Run with ``make bench``."""
