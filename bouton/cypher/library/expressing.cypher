// The neurons that express a receptor or release a transmitter.
// $molecule: text  the receptor or transmitter
// Needs: molecule
// Example: molecule=glr-1
CALL () {
  MATCH (:Receptor {name: $molecule})<-[e:Expresses]-(n) RETURN n, e
  UNION ALL
  MATCH (:Transmitter {name: $molecule})<-[e:Releases]-(n) RETURN n, e
}
RETURN n.name AS name, n.type AS type, e.level AS level
ORDER BY name
