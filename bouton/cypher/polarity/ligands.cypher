RETURN COLLECT {
         MATCH (r:Receptor) WHERE r.ligand IS :: STRING NOT NULL RETURN [r.name, r.ligand]
       } AS ligands,
       EXISTS { (:Receptor {fromTranscriptome: true}) } AS transcriptome
