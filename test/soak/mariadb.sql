-- The tables are those of postgres.sql.
CREATE TABLE marks (run varchar(100));
CREATE TABLE snapshot (run varchar(100), n int PRIMARY KEY) SELECT 'first' AS run, seq AS n FROM seq_1_to_5000;
CREATE TRIGGER mark_replace AFTER INSERT ON snapshot FOR EACH ROW INSERT INTO marks SELECT NEW.run FROM DUAL WHERE NEW.n = 1;
CREATE TRIGGER mark_merge AFTER UPDATE ON snapshot FOR EACH ROW INSERT INTO marks SELECT NEW.run FROM DUAL WHERE NEW.n = 1;
CREATE TABLE sightings (run varchar(100), size bigint, whole boolean, UNIQUE (run, size, whole));
CREATE TABLE curfew (since int);
