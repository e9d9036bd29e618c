-- Every write leaves its run's label here, in its own transaction. Nothing keeps a label from coming twice.
CREATE TABLE marks (run text);

-- A commit takes a while, so that faults find some under way.
CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_sleep(0.3);
  RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON marks INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle();

-- Runs replace this table. It is whole when one run's label is beside each n from 1 to 5,000.
CREATE TABLE snapshot AS SELECT 'first' AS run, n FROM generate_series(1, 5000) n;

CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO marks SELECT DISTINCT run FROM loaded;
  RETURN NULL;
END $$;
CREATE TRIGGER mark AFTER INSERT ON snapshot REFERENCING NEW TABLE AS loaded FOR EACH STATEMENT EXECUTE FUNCTION mark();

-- Each state of the snapshot that a reader has seen.
CREATE TABLE sightings (run text, size bigint, whole boolean, UNIQUE (run, size, whole));
CREATE TABLE curfew (since int);

-- It looks until curfew has a row, and then once more.
CREATE PROCEDURE watch() LANGUAGE plpgsql AS $$
DECLARE
  last boolean;
BEGIN
  LOOP
    last := EXISTS (SELECT FROM curfew);
    INSERT INTO sightings
    SELECT coalesce(min(run), ''), count(*), count(*) = 5000 AND sum(n) = 5000 * 5001 / 2 AND min(run) = max(run) FROM snapshot
    ON CONFLICT DO NOTHING;
    COMMIT;
    EXIT WHEN last;
    PERFORM pg_sleep(0.08);
  END LOOP;
END $$;
