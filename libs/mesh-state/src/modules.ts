import { Global, Module } from '@nestjs/common';
import { ENVIRONMENT, Storage } from '#service-kit';
import { Authenticator } from './access/authenticator.js';
import { LongPolls } from './access/long-polls.js';
import { Catalog } from './catalog/catalog.js';
import { DeployedVersions } from './catalog/deployed-versions.js';
import { AdminTrail } from './events/admin-trail.js';
import { AuditLog } from './events/audit-log.js';
import { Notices } from './events/notices.js';
import { EndUsers } from './people/end-users.js';
import { PersonProofs } from './people/person-proofs.js';
import { SignInKeys } from './people/sign-in-keys.js';
import { SignInStore } from './people/sign-in-store.js';
import { UserTokens } from './people/user-tokens.js';
import { loadMeshKey } from './sealing/load-mesh-key.js';
import { MeshKey } from './sealing/mesh-key.js';

// Nearly every feature needs these, so they are global: a service's root module imports those that
// its broker account may use. Nest starts global modules first and stops them last. Each service
// has its own instances, also when several run in one process.

@Global()
@Module({ providers: [Catalog, DeployedVersions], exports: [Catalog, DeployedVersions] })
class CatalogModule {}

@Global()
@Module({
  imports: [CatalogModule],
  providers: [Authenticator, EndUsers, LongPolls, UserTokens],
  exports: [Authenticator, EndUsers, LongPolls],
})
export class AccessModule {}

@Global()
@Module({ providers: [AuditLog, AdminTrail], exports: [AuditLog, AdminTrail] })
export class AuditLogModule {}

@Global()
@Module({ providers: [Notices], exports: [Notices] })
export class NoticesModule {}

/** A factory runs before any module starts, so a service with the wrong key has changed nothing. */
@Global()
@Module({
  providers: [
    { provide: MeshKey, useFactory: loadMeshKey, inject: [ENVIRONMENT, Storage] },
    PersonProofs,
    SignInKeys,
    SignInStore,
  ],
  exports: [MeshKey, PersonProofs, SignInKeys, SignInStore],
})
export class MeshKeyModule {}
