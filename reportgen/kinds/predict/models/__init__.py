"""The models, and what fitting and scoring one of them takes."""
