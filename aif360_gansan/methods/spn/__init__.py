"""Sum-product networks, and the adjustment that reads its corrections from one."""
