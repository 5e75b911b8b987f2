"""From the scores of a network to entities, and from entities to what it should score."""
