"""The REST APIs of the ResourceManager and the NodeManagers, for Hadoop 2.10 to 3.5."""
