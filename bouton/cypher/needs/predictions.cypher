WITH 1 AS one WHERE NOT EXISTS { (n:Segment) WHERE n.predictedNtConfidence IS NOT NULL }
RETURN 'No cell has a predicted transmitter with a confidence, so none can contradict its type.'
