any(key IN keys(x) WHERE NOT key IN $keys)
OR any(label IN labels(x) WHERE NOT label IN $labels)
OR EXISTS {
  (x)-[link]-()
  WHERE $links[type(link)] IS NULL OR any(key IN keys(link) WHERE NOT key IN $links[type(link)])
}
