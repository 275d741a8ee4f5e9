MATCH (recording:Recording) WHERE recording.table IS NOT NULL
RETURN recording.name AS name, recording.table AS table ORDER BY name
