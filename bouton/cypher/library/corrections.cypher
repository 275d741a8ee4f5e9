// What people corrected, by hand or in a table. An export of it loads with --as corrections.
// $property: text = null  only corrections of this property, such as type, weight or sign
// Needs: corrected-property
// Example: property=type
MATCH (k:Correction)
WHERE k.change IS NOT NULL AND ($property IS NULL OR k.property = $property)
RETURN k.element AS element, k.cell AS name, k.pre AS pre, k.post AS post, k.change AS change,
       k.property AS property, k.value AS value, k.sourceValue AS sourceValue, k.setBy AS setBy,
       toString(date(k.noticed)) AS noticed
ORDER BY element, name, pre, post, property
