// Why a connection has its sign: a sentence, and the transmitters and receptors that decide it.
// $pre: text  the presynaptic cell
// $post: text  the postsynaptic cell
// $terms: integer = 8  the most pairs of transmitter and receptor; one more row sums the rest
// Needs: connection, run polarity
// Example: pre=AWCL post=AIYL
MATCH (a:Segment {name: $pre})-[c:ConnectsTo]->(b:Segment {name: $post})
// Rules decide, unless the connection has a score from learned rules and no other basis.
WITH a, b, c, c.signScore IS NOT NULL AND coalesce(c.signBasis, 'model') = 'model' AS modelled,
     COLLECT {
       MATCH (a)-[r:Releases]->(t:Transmitter) WHERE coalesce(a.assignedNtBasis, '') <> 'manual'
       RETURN {node: t, level: coalesce(r.level, 1)}
     } AS loaded
WITH a, b, c, modelled, loaded + COLLECT {
       UNWIND split(toStringOrNull(a.assignedNt), ' + ') AS name
       MATCH (t:Transmitter {name: name}) WHERE none(each IN loaded WHERE each.node = t)
       RETURN {node: t, level: 1}
     } AS released
WITH a, b, c, modelled, COLLECT {
       UNWIND released AS each
       WITH each.node AS t, each.level AS amount
       MATCH (b)-[e:Expresses]->(r:Receptor)
       OPTIONAL MATCH (t)-[rule:Rule]->(r)
       OPTIONAL MATCH (t)-[learned:LearnedRule]->(r)
       WITH t, r, amount * coalesce(e.level, 1) * rule.sign AS vote,
            amount * coalesce(e.level, 1) * learned.weight AS contribution
       WITH *, CASE WHEN modelled THEN coalesce(contribution, vote * 0) ELSE vote END AS effect
       WHERE effect IS NOT NULL
       RETURN {transmitter: t.name, receptor: r.name, vote: vote,
               contribution: CASE WHEN modelled THEN contribution END}
       ORDER BY abs(effect) DESC, t.name, r.name
     } AS terms
WITH a, b, c, modelled, terms[..$terms] AS shown, terms[$terms..] AS rest
WITH *, a.name
        + CASE WHEN a.assignedNtBasis IN ['consensus', 'type', 'prediction']
               THEN ' is predicted to release ' ELSE ' releases ' END
        + toStringOrNull(a.assignedNt)
        + CASE a.assignedNtBasis
            WHEN 'manual' THEN ', as a person set it'
            WHEN 'known' THEN ', as a loaded table says'
            WHEN 'class' THEN ', as is established for its class'
            WHEN 'consensus' THEN ", by the source's consensus for its type"
            WHEN 'type' THEN ', by the pooled predictions of its type'
              + CASE WHEN a.assignedNt IN ['GABA', 'Glu'] AND c.sign = -1
                     THEN ', in which the probabilities of all inhibitory transmitters are added up' ELSE '' END
            WHEN 'prediction' THEN ', by its own prediction'
            ELSE ''
          END AS releases,
     CASE WHEN EXISTS { (b)-[:Expresses]->() } THEN 'no receptor of ' + b.name + ' has a rule for it'
          ELSE 'no receptors of ' + b.name + ' are loaded' END AS receptors
UNWIND CASE
  WHEN size(rest) > 0 THEN shown + {
    receptor: toString(size(rest)) + ' more',
    vote: reduce(total = 0, each IN rest | total + coalesce(each.vote, 0)),
    contribution: CASE WHEN modelled
                       THEN reduce(total = 0, each IN rest | total + coalesce(each.contribution, 0)) END
  }
  WHEN size(shown) > 0 THEN shown
  ELSE [{transmitter: coalesce(a.assignedNt, a.predictedNt)}]
END AS term
WITH *, CASE
  WHEN c.signBasis IS NOT NULL THEN c.signBasis
  WHEN c.signScore IS NOT NULL THEN 'none: its score passes no threshold'
  WHEN c.signClass = 'complex' THEN 'none: the rules tie'
  WHEN c.signClass = 'unknown' THEN 'none: no rule matches'
  WHEN a.assignedNtOutcome = 'transmitters that differ in sign' THEN 'none: its transmitters differ in sign'
  WHEN a.assignedNtOutcome = 'signed' AND EXISTS { (a)-[:ConnectsTo {signBasis: 'transmitter'}]->() }
    THEN 'none: not in the last run'
  WHEN a.assignedNtOutcome = 'signed' THEN 'none: the transmitter is not used'
  WHEN a.assignedNt IS NOT NULL THEN 'none: no sign for the transmitter'
  WHEN a.assignedNtBasis IS NOT NULL THEN 'none: no transmitter'
  WHEN a.assignedNtOutcome IS NOT NULL THEN 'none: the prediction is not used'
  WHEN a.predictedNt IS NOT NULL THEN 'none: not in the last run'
  ELSE 'none: no transmitter'
END AS basis
RETURN c.sign AS sign, basis, c.signClass AS class, c.signScore AS score,
       c.signPrecision AS precision, c.signPrecisionAgainst AS precisionAgainst,
       term.transmitter AS transmitter, a.assignedNtBasis AS transmitterBasis,
       CASE WHEN a.assignedNtBasis IS NULL THEN a.predictedNtConfidence
            ELSE a.assignedNtConfidence END AS confidence,
       term.receptor AS receptor, term.vote AS vote, term.contribution AS contribution,
       CASE WHEN size(shown) > 0 AND term <> shown[0] THEN null ELSE CASE basis
         WHEN 'manual' THEN 'A person set this sign.'
         WHEN 'measured' THEN 'This sign was measured.'
         WHEN 'rule' THEN 'All the matching rules agree.'
         WHEN 'majority' THEN 'Most matching rules have this sign.'
         WHEN 'weighted vote' THEN 'The rules disagree. Each votes by its levels of expression.'
         WHEN 'model' THEN 'The contributions of learned rules add up to a score past the threshold.'
         WHEN 'network' THEN 'The known signs of other connections give a score past the threshold.'
         WHEN 'transmitter' THEN releases + '. This is its usual sign in the species.'
         WHEN 'none: its score passes no threshold' THEN 'The score is too weak to give a sign.'
         WHEN 'none: the rules tie' THEN 'The votes of the matching rules cancel.'
         WHEN 'none: no rule matches'
           THEN coalesce(releases + ', and ' + receptors + '.', 'No rule matches its transmitters and receptors.')
         WHEN 'none: its transmitters differ in sign'
           THEN releases + '. These do not share a usual sign, and ' + receptors + '.'
         WHEN 'none: not in the last run'
           THEN 'Polarity has not run on this connection. A selection may have left it out.'
         WHEN 'none: the transmitter is not used'
           THEN releases + ', but the last run either left this connection out or did not sign by '
                + 'transmitter alone, and ' + receptors + '.'
         WHEN 'none: no sign for the transmitter'
           THEN releases + '. That has no usual sign, and ' + receptors + '.'
         WHEN 'none: the prediction is not used'
           THEN 'The prediction for ' + a.name + CASE a.assignedNtOutcome
             WHEN 'weak prediction' THEN ' is too weak, and its type does not settle it.'
             WHEN 'near-tied prediction' THEN ' is near-tied, and its type does not settle it.'
             ELSE ' is a transmitter that it was tested for and does not have.'
           END
         ELSE 'No transmitter is assigned to ' + a.name + '.'
       END END AS reason
