// What a CLI needs to reach a model through a cloud's account. The sandbox hides all of it from everything else.
import { join } from "node:path";
import type { Env } from "../../core/agent.ts";
import { type Account, inHome } from "./preset.ts";

const given = (...paths: (string | undefined)[]): string[] => paths.flatMap((path) => path || []);

export function bedrock(env: Env): Account {
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
  const services = ["bedrock", "bedrock-runtime", "sts", "oidc", "portal.sso"];
  return {
    payer: `Amazon Bedrock${env.AWS_PROFILE ? `, with the profile ${env.AWS_PROFILE}` : ""}`,
    variables: /^AWS_/,
    openings: {
      read: given(
        inHome(env, ".aws"),
        env.AWS_SHARED_CREDENTIALS_FILE,
        env.AWS_WEB_IDENTITY_TOKEN_FILE,
        env.AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE,
      ),
      hosts: ["sts.amazonaws.com", ...services.map((service) => `${service}.${region}.amazonaws.com`)],
    },
  };
}

export function vertex(env: Env): Account {
  const region = env.CLOUD_ML_REGION || env.GOOGLE_CLOUD_LOCATION || "us-east5";
  const project = env.ANTHROPIC_VERTEX_PROJECT_ID || env.GOOGLE_CLOUD_PROJECT;
  const gcloud = env.CLOUDSDK_CONFIG || inHome(env, ".config/gcloud");
  const services = ["aiplatform", `${region}-aiplatform`, "oauth2", "sts", "iamcredentials", "www"];
  return {
    payer: `Google Vertex AI${project ? `, in the project ${project}` : ""}`,
    variables: /^GOOGLE_APPLICATION_CREDENTIALS$/,
    openings: {
      read: [env.GOOGLE_APPLICATION_CREDENTIALS || join(gcloud, "application_default_credentials.json")],
      hosts: services.map((service) => `${service}.googleapis.com`),
    },
  };
}
