BEGIN TRANSACTION;
CREATE TABLE cases (
	scope VARCHAR(128) NOT NULL, 
	subject VARCHAR(255) NOT NULL, 
	revision INTEGER NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (scope, subject)
);
CREATE TABLE fairhop_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT fairhop_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "fairhop_version" VALUES('1');
CREATE TABLE journal (
	number INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	subject VARCHAR(255) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "journal" VALUES(1,1893557045.0,'fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c','stuck','{"at":"2030-01-02T04:04:05Z","actor":"fairhop@controller as operator","scope":"openstack","subject":{"kind":"server","id":"fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c","name":"stuck"},"tenant":"a","kind":"deletion","event":"opened","message":"Its owner deleted it 60 min ago, but c1 never got the request.","detail":{"finding":{"check":"","site":"model (RegionOne)","severity":"warning","subject":{"kind":"server","id":"fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c","name":"stuck"},"message":"Its owner deleted it 60 min ago, but c1 never got the request.","evidence":{"project_id":"23a7711a81334876b7ebdcd9e87a1613","status":"ACTIVE","host":"c1","task_state":"deleting","request_id":"req-259f4329-e6f4-490b-9a16-4106cf6a659e","asked_by":"u23a7711a81334876b7ebdcd9e87a1613","attempts":1},"remedy":"Nova ignores a second delete. `fairhop reap --os-cloud NAME --once` shows all that it would end; with `--apply` it resets this server and deletes it.","leak":{"kind":"deletion","confirmed":true,"owner":"a","owner_asked":true,"age_seconds":3600,"node":"c1","holds":{"cpu":1,"memory_mb":256,"disk_gb":1},"destroys":["server stuck with its local disks and the ports made for it"],"protections":[],"obstacles":[]},"change":null}}}');
INSERT INTO "journal" VALUES(2,1893557045.0,'fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c','stuck','{"at":"2030-01-02T04:04:05Z","actor":"fairhop@controller as operator","scope":"openstack","subject":{"kind":"server","id":"fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c","name":"stuck"},"tenant":"a","kind":"deletion","event":"intent","message":"reset its state, then delete it (attempt 1)","detail":{}}');
INSERT INTO "journal" VALUES(3,1893557045.0,'fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c','stuck','{"at":"2030-01-02T04:04:05Z","actor":"fairhop@controller as operator","scope":"openstack","subject":{"kind":"server","id":"fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c","name":"stuck"},"tenant":"a","kind":"deletion","event":"sent","message":"reset its state, then delete it","detail":{}}');
INSERT INTO "journal" VALUES(4,1893557046.0,'fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c','stuck','{"at":"2030-01-02T04:04:06Z","actor":"fairhop@controller as operator","scope":"openstack","subject":{"kind":"server","id":"fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c","name":"stuck"},"tenant":"a","kind":"deletion","event":"ended","message":"record and allocation are gone; no inventory shows the guest","detail":{"why":"Its owner deleted it 60 min ago, but c1 never got the request."}}');
CREATE TABLE memory (
	scope VARCHAR(128) NOT NULL, 
	topic VARCHAR(64) NOT NULL, 
	item VARCHAR(255) NOT NULL, 
	body TEXT(16777215) NOT NULL, 
	PRIMARY KEY (scope, topic, item)
);
INSERT INTO "memory" VALUES('openstack','inventory','c1','{"host":"c1","taken_at":"2030-01-02T03:04:05Z","guests":[{"id":"fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c","name":"stuck","running":true,"project":"23a7711a81334876b7ebdcd9e87a1613","size":{"cpu":1,"memory_mb":256}}]}');
INSERT INTO "memory" VALUES('openstack','inventory','c2','{"host":"c2","taken_at":"2030-01-02T03:04:05Z","guests":[]}');
INSERT INTO "memory" VALUES('openstack','inventory','c3','{"host":"c3","taken_at":"2030-01-02T03:04:05Z","guests":[]}');
INSERT INTO "memory" VALUES('openstack','inventory','c4','{"host":"c4","taken_at":"2030-01-02T03:04:05Z","guests":[]}');
INSERT INTO "memory" VALUES('openstack','inventory','c5','{"host":"c5","taken_at":"2030-01-02T03:04:05Z","guests":[]}');
INSERT INTO "memory" VALUES('openstack','cloud','identity','"model/RegionOne"');
CREATE TABLE recordings (
	id VARCHAR(32) NOT NULL, 
	host VARCHAR(255) NOT NULL, 
	started DOUBLE NOT NULL, 
	through DOUBLE NOT NULL, 
	closed BOOLEAN NOT NULL, 
	lost_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "recordings" VALUES('1893553445.0','api',1893553445.0,1893557045.0,0,0.0);
CREATE TABLE sightings (
	workload VARCHAR(64) NOT NULL, 
	tenant VARCHAR(64) NOT NULL, 
	how VARCHAR(16) NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (workload, tenant, how)
);
INSERT INTO "sightings" VALUES('fcbd04c3-4021-4ef7-8ca5-a5a19e4d6e3c','23a7711a81334876b7ebdcd9e87a1613','named',1893553445.0);
COMMIT;
