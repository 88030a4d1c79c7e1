"""TeraGen and TeraSort on servers that stock Nova placed, and that LocationWeigher did."""
