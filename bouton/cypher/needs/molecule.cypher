WITH 1 AS one
WHERE NOT EXISTS { (:Receptor {name: $molecule}) } AND NOT EXISTS { (:Transmitter {name: $molecule}) }
RETURN 'No loaded receptor or transmitter is named ' + $molecule
       + '. Transmitters are spelled ACh, Glu, GABA, dopamine and so on.'
