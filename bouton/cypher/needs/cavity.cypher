RETURN coalesce(
  'No cavity has the key ' + $key + '.',
  'No stored cavity has the rank ' + toString($rank) + coalesce(' in order ' + toString($order), '') + '.'
)
