RETURN EXISTS { ()-[:ConnectsTo]->() } OR EXISTS { ()-[:GapJunction]->() }
