"""Users of real Nova whose messages are lost, with and without the reaper."""
