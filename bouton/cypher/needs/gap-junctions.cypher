WITH 1 AS one WHERE NOT EXISTS { ()-[:GapJunction]->() }
RETURN 'No gap junctions are loaded.'
