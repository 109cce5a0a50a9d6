"""Events stored once, and the states that are gathered from them."""
