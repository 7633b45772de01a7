"""Game rules: a party's speed, strain, checks and encounter odds. No other package depends on a specific game."""
