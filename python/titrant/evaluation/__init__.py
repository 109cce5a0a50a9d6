"""What a policy is worth, from stored records alone."""
