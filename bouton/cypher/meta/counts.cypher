RETURN COUNT { (:Neuron) } AS neurons,
       COUNT { (:Segment) } AS cells,
       COUNT { ()-[:ConnectsTo]->() } AS connections,
       COUNT { ()-[:GapJunction]->() } AS `gap junctions`,
       COUNT { (:Recording) } AS recordings
