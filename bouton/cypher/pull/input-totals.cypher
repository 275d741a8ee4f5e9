UNWIND $names AS name
MATCH (:Segment {name: name})<-[c:ConnectsTo]-(:Segment)
RETURN name, sum(coalesce(c.weight, 1))
