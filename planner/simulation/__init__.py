"""The rules of the clock: `Simulator.advance(state, action)`, and the itinerary built from its transitions."""
