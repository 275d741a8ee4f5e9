// The stored comparisons, and the weight from which 90% of connections recur. Needs `bouton compare`.
// Needs: comparison
MATCH (k:Comparison)
RETURN k.name AS comparison, k.connectomes AS connectomes, k.by AS by, k.threshold AS threshold,
       k.scales AS scales, k.reliableFrom AS reliableFrom, COUNT { (k)-[:HasGroup]->() } AS matched
ORDER BY comparison
