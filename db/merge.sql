-- Adds the attached database `other`. Rows that never change are united. Of two rows for one key the newer stands, and
-- at equal times the greater text, so that neither order nor repetition matters.

INSERT INTO devices SELECT * FROM other.devices WHERE true
ON CONFLICT DO UPDATE SET name = excluded.name, driver = excluded.driver, info = excluded.info, seen = excluded.seen
WHERE (excluded.seen, excluded.info) > (seen, info);

INSERT INTO probes SELECT * FROM other.probes WHERE true
ON CONFLICT DO UPDATE SET snapshots = excluded.snapshots, seen = excluded.seen
WHERE (excluded.seen, excluded.snapshots) > (seen, snapshots);

INSERT INTO ceilings SELECT * FROM other.ceilings WHERE true
ON CONFLICT DO UPDATE SET measured = excluded.measured, seen = excluded.seen
WHERE (excluded.seen, excluded.measured) > (seen, measured);

INSERT INTO runs SELECT * FROM other.runs WHERE true ON CONFLICT DO NOTHING;
INSERT INTO questions SELECT * FROM other.questions WHERE true ON CONFLICT DO NOTHING;
INSERT INTO trials SELECT * FROM other.trials WHERE true ON CONFLICT DO NOTHING;

INSERT INTO winners SELECT * FROM other.winners WHERE true
ON CONFLICT DO UPDATE SET run = excluded.run, sequence = excluded.sequence, seconds = excluded.seconds,
  result = excluded.result, finished = excluded.finished
WHERE (max(excluded.finished, coalesce(json_extract(excluded.result, '$.amended'), 0)), excluded.finished, excluded.result)
  > (max(finished, coalesce(json_extract(result, '$.amended'), 0)), finished, result);
