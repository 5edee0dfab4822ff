"""The settings that flags, study files and keyword arguments fill. A kind adds its own."""
