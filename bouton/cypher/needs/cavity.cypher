// A gallery prints the end of a key under its cavity, and the start above them all.
WITH COLLECT {
       MATCH (cavity:Cavity) WHERE cavity.key ENDS WITH '-' + replace($key, '…', '')
       RETURN cavity.key ORDER BY cavity.key LIMIT 5
     } AS whole
RETURN coalesce(
  'That is the end of a key. Give the whole: '
    + reduce(text = whole[0], key IN tail(whole) | text + ' or ' + key),
  'No cavity has the key ' + $key + '.',
  'No stored cavity has the rank ' + toString($rank) + coalesce(' in order ' + toString($order), '') + '.'
)
