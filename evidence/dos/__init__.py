"""A small tenant takes the CPU or the disk of every node, and a victim's job is timed."""
