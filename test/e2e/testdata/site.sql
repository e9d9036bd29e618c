CREATE TABLE marks (run text);
CREATE TABLE open_gates (name text);

-- It returns once the gate is open. Until then pg_stat_activity shows who waits at it.
CREATE FUNCTION pass(gate text) RETURNS int VOLATILE LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('application_name', 'at ' || gate, true);
  WHILE gate <> '' AND NOT EXISTS (SELECT FROM open_gates WHERE name = gate) LOOP
    PERFORM pg_sleep(0.1);
  END LOOP;
  RETURN 1;
END $$;
