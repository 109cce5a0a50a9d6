"""How patients arrive, and what follows each action."""
