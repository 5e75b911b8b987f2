"""From tokens to the arrays that a network takes."""
