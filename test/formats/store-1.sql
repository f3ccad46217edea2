PRAGMA application_id = 1282371437;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, type TEXT NOT NULL, at INTEGER NOT NULL, data TEXT NOT NULL);
INSERT INTO "events" VALUES(268435457,'pin.set',1798911509689,'{"manifest":{"n":1}}');
INSERT INTO "events" VALUES(536870913,'execution.started',1798911509691,'{"flow":"everything","version":"1","input":"none","seed":"aWL_KNDlYHDLVwvqZTZHpQ"}');
INSERT INTO "events" VALUES(536870914,'pin.read',1798911509692,'{"id":"(pin) route","name":"route","revision":1}');
INSERT INTO "events" VALUES(536870915,'decision.recorded',1798911509692,'{"id":"route","name":"route","choice":"a","context":{"effect":"none"},"alternatives":["a","b"],"policy":{"id":"coin","version":"1","probabilities":[0.5,0.5]}}');
INSERT INTO "events" VALUES(536870916,'step.completed',1798911509695,'[{"id":1,"value":2},"rich",["Map",3,4],["BigInt","1"],[5,6,9],["Date","1970-01-01T00:00:00.005Z"],["Buffer",7],[8],"aGk=","\u0000\ud83d"]');
INSERT INTO "events" VALUES(536870917,'step.failed',1798911509696,'[{"id":1,"attempt":2,"error":3},"broken",1,["Error",4],{"name":5,"message":6,"stack":7,"fields":8},"Error","no","",{"code":9},"E_NO"]');
INSERT INTO "events" VALUES(536870918,'sleep.started',1798911509696,'{"id":"nap","wakeAt":1798911509697}');
INSERT INTO "events" VALUES(536870919,'sleep.ended',1798911509697,'{"id":"nap"}');
INSERT INTO "events" VALUES(536870920,'child.started',1798911509697,'{"id":"child","childId":"01a2d77b-44c1-775b-9120-b9f66260b761","flow":"child"}');
INSERT INTO "events" VALUES(536870921,'child.completed',1798911509701,'{"id":"child","value":2}');
INSERT INTO "events" VALUES(536870922,'outcome.recorded',1798911509702,'{"id":"(outcome)","decisionId":"route","key":"csat","score":0.5,"by":"flow"}');
INSERT INTO "events" VALUES(536870923,'wait.started',1798911509702,'{"id":"go","name":"go"}');
INSERT INTO "events" VALUES(805306369,'execution.started',1798911509697,'{"flow":"child","version":"1","input":1,"seed":"WxdQ_XQ0pbG3ETT889vFxw","parent":{"executionId":"parked","id":"child"}}');
INSERT INTO "events" VALUES(805306370,'execution.completed',1798911509699,'{"result":2}');
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY, n INTEGER NOT NULL, key TEXT NOT NULL, type TEXT NOT NULL, at INTEGER NOT NULL, data TEXT,
    due INTEGER NOT NULL DEFAULT true, UNIQUE (n, key));
INSERT INTO "inbox" VALUES(1,2,'child 1 01a2d77b-44c1-775b-9120-b9f66260b761','execution.completed',1798911509699,NULL,0);
INSERT INTO "inbox" VALUES(2,2,'signal 6298d4c0-3c03-4c37-80e6-23bfed8e50c1','signal',1798911510299,'{"key":"6298d4c0-3c03-4c37-80e6-23bfed8e50c1","name":"go","payload":"unread","sentAt":1798911510299}',1);
CREATE TABLE streams (
    n INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, tip INTEGER NOT NULL,
    flow TEXT, version TEXT, tenant TEXT, principal TEXT, parent TEXT, status TEXT, owner TEXT, wake_at INTEGER,
    epoch INTEGER NOT NULL, crashes INTEGER NOT NULL DEFAULT 0, started_at INTEGER NOT NULL, updated_at INTEGER NOT NULL);
INSERT INTO "streams" VALUES(1,'pin/route',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1798911509690,1798911509690);
INSERT INTO "streams" VALUES(2,'execution/parked',11,'everything','1',NULL,NULL,NULL,'waiting',NULL,NULL,1,0,1798911509693,1798911509702);
INSERT INTO "streams" VALUES(3,'execution/01a2d77b-44c1-775b-9120-b9f66260b761',2,'child','1',NULL,NULL,'execution/parked','completed',NULL,NULL,1,0,1798911509698,1798911509700);
CREATE TABLE workers (id TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, pid_space TEXT NOT NULL, pid INTEGER NOT NULL);
CREATE INDEX streams_owned ON streams (owner) WHERE owner IS NOT NULL;
CREATE INDEX streams_due ON streams (flow, version, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX streams_status ON streams (status, n) WHERE status <> 'running' AND status <> 'completed';
CREATE INDEX streams_children ON streams (parent) WHERE parent IS NOT NULL;
CREATE INDEX streams_flow ON streams (flow, n) WHERE flow IS NOT NULL;
CREATE INDEX streams_tenant ON streams (tenant, n) WHERE tenant IS NOT NULL;
CREATE INDEX streams_principal ON streams (principal, n) WHERE principal IS NOT NULL;
CREATE INDEX inbox_due ON inbox (n) WHERE due;
COMMIT;
