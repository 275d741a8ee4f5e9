RETURN EXISTS { (n:Segment) WHERE n[$key] IS NOT NULL }
