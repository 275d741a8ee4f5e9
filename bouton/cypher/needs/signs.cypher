WITH ['all excitatory', 'all inhibitory', 'mixed', 'some excitatory', 'some inhibitory', 'some unsigned'] AS known
WHERE NOT $signs IN known
RETURN 'The parameter signs cannot be ' + $signs + '. It takes: '
       + reduce(text = known[0], each IN tail(known) | text + ', ' + each) + '.'
