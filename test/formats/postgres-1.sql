SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA loom;
CREATE FUNCTION loom.append(packed text, batch bigint, wake boolean) RETURNS text
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
    DECLARE
      parts text[] := string_to_array(packed, chr(29));
      names text[] := string_to_array(parts[1], chr(31), chr(30));
expected int[] := string_to_array(parts[2], chr(31), chr(30));
tips int[] := string_to_array(parts[3], chr(31), chr(30));
epochs int[] := string_to_array(parts[4], chr(31), chr(30));
flows text[] := string_to_array(parts[5], chr(31), chr(30));
versions text[] := string_to_array(parts[6], chr(31), chr(30));
tenants text[] := string_to_array(parts[7], chr(31), chr(30));
principals text[] := string_to_array(parts[8], chr(31), chr(30));
parents text[] := string_to_array(parts[9], chr(31), chr(30));
statuses text[] := string_to_array(parts[10], chr(31), chr(30));
owners text[] := string_to_array(parts[11], chr(31), chr(30));
wakes bigint[] := string_to_array(parts[12], chr(31), chr(30));
places int[] := string_to_array(parts[13], chr(31), chr(30));
seqs int[] := string_to_array(parts[14], chr(31), chr(30));
types text[] := string_to_array(parts[15], chr(31), chr(30));
ats bigint[] := string_to_array(parts[16], chr(31), chr(30));
datas text[] := string_to_array(parts[17], chr(31), chr(30));
      ns bigint[] := array_fill(0, ARRAY[cardinality(names)]);
      moment bigint := (extract(epoch FROM statement_timestamp()) * 1000)::bigint;
      place int;
      hit record;
    BEGIN
      IF 0 = ANY(expected) THEN
        FOREACH place IN ARRAY array_positions(expected, 0) LOOP ns[place] := nextval('"loom".stream_numbers'); END LOOP;
        BEGIN
          
    INSERT INTO "loom".streams
      (n, name, tip, epoch, flow, version, tenant, principal, parent, status, owner, wake_at, started_at, updated_at)
    SELECT ns[i], names[i], tips[i], epochs[i], flows[i], versions[i], tenants[i], principals[i], parents[i],
      statuses[i], owners[i], wakes[i], moment, moment
    FROM unnest(array_positions(expected, 0)) i ORDER BY names[i] COLLATE "C";
        EXCEPTION WHEN unique_violation THEN
          WITH made AS (
    INSERT INTO "loom".streams
      (n, name, tip, epoch, flow, version, tenant, principal, parent, status, owner, wake_at, started_at, updated_at)
    SELECT ns[i], names[i], tips[i], epochs[i], flows[i], versions[i], tenants[i], principals[i], parents[i],
      statuses[i], owners[i], wakes[i], moment, moment
    FROM unnest(array_positions(expected, 0)) i ORDER BY names[i] COLLATE "C" ON CONFLICT (name) DO NOTHING RETURNING n)
          SELECT array_agg(coalesce(n, 0) ORDER BY i) INTO ns FROM generate_subscripts(ns, 1) i LEFT JOIN made ON n = ns[i];
        END;
      END IF;
      IF 0 < ANY(expected) THEN
        FOR hit IN
          UPDATE "loom".streams s SET tip = tips[i], updated_at = moment, crashes = 0, status = coalesce(statuses[i], status),
            owner = CASE WHEN statuses[i] IS NULL THEN owner ELSE owners[i] END,
            wake_at = CASE WHEN statuses[i] IS NULL THEN wake_at ELSE wakes[i] END
          FROM (SELECT i FROM generate_subscripts(names, 1) i WHERE expected[i] > 0 ORDER BY names[i] COLLATE "C") sorted,
            LATERAL (SELECT ctid AS address FROM "loom".streams WHERE name = names[i] OFFSET 0) found
          WHERE s.ctid = address AND tip = expected[i] AND epoch = epochs[i] RETURNING n, i
        LOOP ns[hit.i] := hit.n; END LOOP;
      END IF;
      INSERT INTO "loom".events (n, seq, type, at, data, token)
      SELECT ns[places[i]], seqs[i], types[i], ats[i], datas[i], batch FROM generate_subscripts(places, 1) i
      WHERE ns[places[i]] > 0;
      PERFORM CASE WHEN current_setting('synchronous_commit') = 'off'
  THEN set_config('synchronous_commit', 'on', true) END;
      IF wake THEN NOTIFY "loom"; END IF;
      RETURN array_to_string(ns, ',');
    END $$;
CREATE FUNCTION loom.read(names text[], afters integer[], kinds jsonb[], limits bigint[]) RETURNS TABLE(place integer, number integer, kind text, moment bigint, payload text)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
    BEGIN
      RETURN QUERY SELECT i - 1, e.* FROM generate_subscripts(names, 1) i,
        LATERAL (SELECT n AS "n",name AS "stream",tip AS "tip",flow AS "flow",version AS "version",tenant AS "tenant",principal AS "principal",parent AS "parent",status AS "status",owner AS "owner",wake_at AS "wakeAt",epoch AS "epoch",crashes AS "crashes",started_at AS "startedAt",updated_at AS "updatedAt" FROM "loom".streams WHERE name = names[i] OFFSET 0) s,
        LATERAL (
          (SELECT seq, type, at, data FROM "loom".events
           WHERE n = s.n AND seq > afters[i] AND (kinds[i] IS NULL OR kinds[i] ? type) ORDER BY seq LIMIT limits[i])
          UNION ALL SELECT tip, NULL, 0, CASE WHEN flow IS NOT NULL THEN row_to_json(s)::text END) e;
    END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE loom.events (
    n bigint NOT NULL,
    at bigint NOT NULL,
    token bigint NOT NULL,
    seq integer NOT NULL,
    type text NOT NULL,
    data text NOT NULL
);
CREATE TABLE loom.inbox (
    id bigint NOT NULL,
    n bigint NOT NULL,
    at bigint NOT NULL,
    token bigint,
    due boolean DEFAULT true NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    data text
);
ALTER TABLE loom.inbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME loom.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE loom.loom_format (
    version integer NOT NULL
);
CREATE SEQUENCE loom.stream_numbers
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE loom.streams (
    n bigint NOT NULL,
    started_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    wake_at bigint,
    tip integer NOT NULL,
    epoch integer NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    flow text COLLATE pg_catalog."C",
    version text,
    tenant text COLLATE pg_catalog."C",
    principal text COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    status text COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C"
)
WITH (fillfactor='70');
CREATE TABLE loom.workers (
    id text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
INSERT INTO loom.events VALUES (1, 1799081624519, 98002899454040, 1, 'pin.set', '{"manifest":{"n":1},"by":"release"}');
INSERT INTO loom.events VALUES (1, 1799081624525, 8836824703627, 2, 'pin.set', '{"manifest":{"n":2},"by":"release"}');
INSERT INTO loom.events VALUES (1, 1799081624531, 109126719565359, 3, 'pin.rolledBack', '{}');
INSERT INTO loom.events VALUES (2, 1799081624646, 205218322956179, 1, 'pin.set', '{"manifest":{"format":1,"policy":{"id":"router","version":"14b31ebf9e5afff3","trainedUntil":1999},"promotedAt":1799081624643,"verdict":{"ok":true,"reasons":[]},"thresholds":{"minSteps":1000,"minLift":0,"minEffectiveSamples":100},"evidence":{"evaluated":2000,"units":2000,"skipped":{"inTraining":2000,"noAlternatives":0,"singleAction":0,"noPropensity":0,"noReward":0},"agreement":0.5,"loggedValue":0.5,"estimator":"snips","estimatedValue":0.9750000000000157,"estimates":{"ips":0.9750000000000157,"snips":0.9750000000000157,"doublyRobust":0.9761394668643589},"lift":0.47500000000001574,"liftInterval":{"lower":0.44073849257836045,"upper":0.5106914760274894},"effectiveSampleSize":1051.2483574244552,"meanWeight":1,"maxWeight":1.95,"clipped":0,"unsupported":0,"observedRewards":[0,1],"checks":{"explored":true,"weights":true,"missingRewards":true,"rewardRange":true},"settings":{"alpha":0.05,"comparisons":1,"clipWeight":100,"rewardRange":[0,1]},"warnings":["Skipped 2,000 steps that may have trained the policy (which includes any step without the time or unit that would rule it out)."]},"artifact":{"loomPolicy":1,"id":"router","version":"14b31ebf9e5afff3","trainedUntil":1999,"model":{"kind":"linucb","alpha":0.5,"epsilon":0,"fields":[{"path":"topic","values":["billing","outage"]}],"actions":[{"action":"small","rows":1000,"weights":[0.666777737,0.332224591,-0.665779401],"covariance":[0.0000415973424,-0.0000415143138,0.0000424274629,-0.0000415143138,0.0000414314509,0.0000424274629]},{"action":"large","rows":1000,"weights":[0.666777737,-0.665779401,0.332224591],"covariance":[0.0000415973424,-0.0000415143138,0.0000424274629,-0.0000415143138,0.0000414314509,0.0000424274629]}],"unseen":{"weights":[0.666777741,-0.16661113,-0.16661113],"covariance":[0.0000499002051,0.000499002051,0.000499002051]}}},"floor":0.05}}');
INSERT INTO loom.events VALUES (3, 1799081624656, 184465959586812, 1, 'execution.started', '{"flow":"everything","version":"1","input":"none","seed":"6EAt6yclMiazJqJCa5JVDg","principal":{"id":"user-1","tenant":"acme"}}');
INSERT INTO loom.events VALUES (3, 1799081624657, 184465959586812, 2, 'pin.read', '{"id":"(pin) settings","name":"settings","revision":3}');
INSERT INTO loom.events VALUES (3, 1799081624657, 184465959586812, 3, 'decision.recorded', '{"id":"route","name":"route","choice":"a","context":{"effect":"none"},"alternatives":["a","b"],"policy":{"id":"coin","version":"1","probabilities":[0.5,0.5]}}');
INSERT INTO loom.events VALUES (4, 1799081624660, 139135107458012, 1, 'execution.started', '{"flow":"desk","version":"1","seed":"s8m9nrQT969_phk9vxofPw"}');
INSERT INTO loom.events VALUES (3, 1799081624660, 162188328523689, 4, 'step.completed', '[{"id":1,"value":2},"rich",["Map",3,4],["BigInt","1"],[5,6,8],["Date","1970-01-01T00:00:00.005Z"],["Uint8Array",7],["ArrayBuffer","Bw=="],"\u0000\ud83d"]');
INSERT INTO loom.events VALUES (3, 1799081624667, 185647419591286, 5, 'step.failed', '[{"id":1,"attempt":2,"error":3},"broken",1,["Error",4],{"name":5,"message":6,"stack":7,"fields":8},"Error","no","",{"code":9},"E_NO"]');
INSERT INTO loom.events VALUES (3, 1799081624670, 266236238836502, 6, 'step.completed', '[{"id":1,"value":2},"bytes",["Buffer",3],[4],"aGk="]');
INSERT INTO loom.events VALUES (3, 1799081624670, 266236238836502, 7, 'sleep.started', '{"id":"nap","wakeAt":1799081624671}');
INSERT INTO loom.events VALUES (4, 1799081624663, 257116734398534, 2, 'step.completed', '{"id":"select-action","value":{"frontier":"order","revision":0,"entries":[{"action":"refund","status":"ApprovalRequired"}],"served":{"strategy":"Rule","action":"refund","confidence":1,"latencyMs":1}}}');
INSERT INTO loom.events VALUES (4, 1799081624663, 257116734398534, 3, 'decision.recorded', '{"id":"select","name":"select","choice":"refund","context":{},"alternatives":["refund"]}');
INSERT INTO loom.events VALUES (4, 1799081624663, 257116734398534, 4, 'note.recorded', '{"id":"governed-run","name":"governed-run","value":{"v":1,"stem":"2c6b02c6-7b44-45c8-ba2d-da75ca283af","commands":[[0,0,1,"order",0,[{"action":"refund","status":"ApprovalRequired"}]],[1,2,0,"refund","Rule",0,1],[2,3,2,"Rule",1,"refund",1,0,0,1,null],[4,4,2]]}}');
INSERT INTO loom.events VALUES (4, 1799081624680, 245344138396002, 5, 'step.completed', '[{"id":1,"value":2},"write-arguments",{"value":3,"review":5,"usage":-1},{"cents":4},2500,{"description":6,"input":7},"Pay it back.","{\"cents\":2500}"]');
INSERT INTO loom.events VALUES (4, 1799081624680, 245344138396002, 6, 'note.recorded', '[{"id":1,"name":2,"value":3},"governed-run#2","governed-run",{"v":4,"stem":5,"request":6},1,"2c6b02c6-7b44-45c8-ba2d-da75ca283af",{"selectionId":7,"action":8,"description":9,"input":10,"arguments":11,"revision":13,"requestedAt":14,"expiresAt":-1},"2c6b02c6-7b44-45c8-ba2d-da75ca283af2","refund","Pay it back.","{\"cents\":2500}",{"cents":12},2500,0,1799081624680]');
INSERT INTO loom.events VALUES (4, 1799081624680, 245344138396002, 7, 'wait.started', '{"id":"approval:2c6b02c6-7b44-45c8-ba2d-da75ca283af2","name":"approval:2c6b02c6-7b44-45c8-ba2d-da75ca283af2"}');
INSERT INTO loom.events VALUES (3, 1799081624671, 85807070109094, 8, 'sleep.ended', '{"id":"nap"}');
INSERT INTO loom.events VALUES (3, 1799081624671, 85807070109094, 9, 'child.started', '{"id":"child","childId":"01a2e19f-045f-7d75-9f75-5063600c5f83","flow":"child"}');
INSERT INTO loom.events VALUES (5, 1799081624678, 85807070109094, 1, 'experiment.defined', '[1,{"name":"layout","variants":["flat","tabs"],"outcomes":["done"],"weights":{"engagement":1,"rating":2,"outcome":3},"thresholds":{"minSteps":1000,"minLift":0,"minEffectiveSamples":100},"startedAt":1799081624678,"keyId":"0lzHYM-r"}]');
INSERT INTO loom.events VALUES (6, 1799081624671, 0, 1, 'execution.started', '{"flow":"child","version":"1","input":1,"seed":"JrVeqtpTvD9gps3rGQIbEw","principal":{"id":"user-1","tenant":"acme"},"parent":{"executionId":"parked","id":"child"}}');
INSERT INTO loom.events VALUES (7, 1799081624686, 4313203966799, 1, 'execution.started', '{"flow":"experiment:layout","version":"9L9C2b_D","input":{"unit":"ZLS_XasQUMVzCLxDZHrFWs","context":{}},"seed":"CRIyGeaHnE4O-Sqy2I8Y7A"}');
INSERT INTO loom.events VALUES (7, 1799081624688, 4313203966799, 2, 'decision.recorded', '{"id":"layout","name":"layout","choice":"tabs","context":{},"alternatives":["flat","tabs"],"policy":{"id":"uniform","version":"1","propensity":0.5,"probabilities":[0.5,0.5]},"unit":"ZLS_XasQUMVzCLxDZHrFWs"}');
INSERT INTO loom.events VALUES (7, 1799081624688, 4313203966799, 3, 'execution.completed', '{"result":"tabs"}');
INSERT INTO loom.events VALUES (6, 1799081624692, 181366517907996, 2, 'execution.completed', '{"result":2}');
INSERT INTO loom.events VALUES (8, 1799081624695, 220619246699417, 1, 'link.registered', '[1,{"decisions":[{"executionId":"experiment:layout","decisionId":"layout"}],"nodes":[["chart",0]]}]');
INSERT INTO loom.events VALUES (3, 1799081624699, 224490537306754, 10, 'child.completed', '{"id":"child","value":2}');
INSERT INTO loom.events VALUES (3, 1799081624699, 224490537306754, 11, 'outcome.recorded', '{"id":"(outcome)","decisionId":"route","key":"csat","score":0.5,"by":"flow"}');
INSERT INTO loom.events VALUES (3, 1799081624699, 224490537306754, 12, 'wait.started', '{"id":"go","name":"go"}');
INSERT INTO loom.events VALUES (9, 1799081624699, 224490537306754, 1, 'layout/fBqkfWGbqm5kWR2R', '[1,["chart"]]');
INSERT INTO loom.events VALUES (10, 1799081624702, 94089420742634, 1, 'vote', '[1,["0lzHYM-r","SBwI7nRHrpRfHV4GFxOcso","p5N7ZLjKpY8Dchu2",["xchart","echart","4"]]]');
INSERT INTO loom.inbox OVERRIDING SYSTEM VALUE VALUES (1, 3, 1799081624692, 1, false, 'child 1 01a2e19f-045f-7d75-9f75-5063600c5f83', 'execution.completed', NULL);
INSERT INTO loom.inbox OVERRIDING SYSTEM VALUE VALUES (2, 3, 1799081625236, 160346350706226, true, 'signal e38af8c7-0160-41d5-873f-f3a1e988798d', 'signal', '{"key":"e38af8c7-0160-41d5-873f-f3a1e988798d","name":"go","payload":"unread","sentAt":1799081625236}');
INSERT INTO loom.loom_format VALUES (1);
INSERT INTO loom.streams VALUES (1, 1799081624520, 1799081624532, NULL, 3, 0, 0, 'pin/settings', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO loom.streams VALUES (2, 1799081624650, 1799081624650, NULL, 1, 0, 0, 'pin/router', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO loom.streams VALUES (5, 1799081624679, 1799081624679, NULL, 1, 0, 0, 'experiment/layout', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO loom.streams VALUES (4, 1799081624661, 1799081624681, NULL, 7, 0, 0, 'execution/desk', 'desk', '1', NULL, NULL, NULL, 'waiting', NULL);
INSERT INTO loom.streams VALUES (7, 1799081624689, 1799081624689, NULL, 3, 0, 0, 'execution/experiment:layout:ZLS_XasQUMVzCLxDZHrFWs', 'experiment:layout', '9L9C2b_D', NULL, NULL, NULL, 'completed', NULL);
INSERT INTO loom.streams VALUES (6, 1799081624683, 1799081624693, NULL, 2, 1, 0, 'execution/01a2e19f-045f-7d75-9f75-5063600c5f83', 'child', '1', 'acme', 'user-1', 'execution/parked', 'completed', NULL);
INSERT INTO loom.streams VALUES (8, 1799081624697, 1799081624697, NULL, 1, 0, 0, 'link/experiments/layout/fBqkfWGbqm5kWR2R/acme', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO loom.streams VALUES (9, 1799081624701, 1799081624701, NULL, 1, 0, 0, 'seen/kCgM8UXcYtsWB65Fzi9xQo', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO loom.streams VALUES (3, 1799081624657, 1799081624701, NULL, 12, 1, 0, 'execution/parked', 'everything', '1', 'acme', 'user-1', NULL, 'waiting', NULL);
INSERT INTO loom.streams VALUES (10, 1799081624703, 1799081624703, NULL, 1, 0, 0, 'votes/["experiment:layout:ZLS_XasQUMVzCLxDZHrFWs","layout"]', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT pg_catalog.setval('loom.inbox_id_seq', 2, true);
SELECT pg_catalog.setval('loom.stream_numbers', 10, true);
ALTER TABLE ONLY loom.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (n, seq);
ALTER TABLE ONLY loom.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (n, key);
ALTER TABLE ONLY loom.streams
    ADD CONSTRAINT streams_name_key UNIQUE (name);
ALTER TABLE ONLY loom.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (n);
ALTER TABLE ONLY loom.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX inbox_due ON loom.inbox USING btree (n) WHERE due;
CREATE INDEX streams_children ON loom.streams USING btree (parent) WHERE (parent IS NOT NULL);
CREATE INDEX streams_due ON loom.streams USING btree (flow, version, wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX streams_flow ON loom.streams USING btree (flow, n) WHERE (flow IS NOT NULL);
CREATE INDEX streams_owned ON loom.streams USING btree (owner) WHERE (owner IS NOT NULL);
CREATE INDEX streams_principal ON loom.streams USING btree (principal, n) WHERE (principal IS NOT NULL);
CREATE INDEX streams_status ON loom.streams USING btree (status, n) WHERE ((status <> 'running'::text) AND (status <> 'completed'::text));
CREATE INDEX streams_tenant ON loom.streams USING btree (tenant, n) WHERE (tenant IS NOT NULL);
