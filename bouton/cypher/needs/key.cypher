RETURN 'No result has the key ' + $key + '.'
