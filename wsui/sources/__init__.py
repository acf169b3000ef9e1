"""Sources that wsui makes itself. Each is stored as plain values, from which it can vote on new items."""
