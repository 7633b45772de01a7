"""What-if analyses. Every time that they report comes from the planner's own search and simulator."""
