RETURN 'No run of topology' + coalesce(' with the key or description ' + $complex, '')
       + ' has thresholds. Run `bouton topology --thresholds` with some least weights first.'
