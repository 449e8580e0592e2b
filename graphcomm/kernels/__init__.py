"""The compiled algorithms, and the threads that they run on. They see only arrays, and decide nothing."""
