-- Closes everything to PUBLIC but the schema and a few functions. This file comes last, so that it sees every object.
--
-- It changes only what is not so yet. A GRANT or REVOKE in an update script makes PostgreSQL take all of the object's
-- grants for the extension's own, and pg_dump then leaves them out.
DO $$
DECLARE
  for_everyone constant text[] := '{version, now}';
  object record;
BEGIN
  FOR object IN
    SELECT o.kind, o.identity, o.name = ANY (for_everyone) AS wanted,
           EXISTS (SELECT FROM pg_catalog.aclexplode(o.acl) a WHERE a.grantee = 0::pg_catalog.oid) AS open
    FROM purse.own_objects() o WHERE o.kind <> 'SCHEMA'
  LOOP
    IF object.open AND NOT object.wanted THEN
      EXECUTE pg_catalog.format('REVOKE ALL ON %s %s FROM PUBLIC', object.kind, object.identity);
    ELSIF object.wanted AND NOT object.open THEN
      EXECUTE pg_catalog.format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', object.identity);
    END IF;
  END LOOP;
END $$;
