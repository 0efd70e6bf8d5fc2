#!/usr/bin/env bash
# A real API server and its controllers. There is no node, so the test says how each pod ends.
# shellcheck source=tests/integration/common.sh
. "$(dirname "$0")/common.sh"

etcd=http://127.0.0.1:$(free_port)
api=$(free_port)
openssl genrsa -out accounts.key 2048 2>/dev/null
printf 'admin-token,admin,1,system:masters\nhalf-token,half,2\n' >tokens.csv
start etcd --listen-client-urls "$etcd" --advertise-client-urls "$etcd" --listen-peer-urls "http://127.0.0.1:$(free_port)" --unsafe-no-fsync
start kube-apiserver --etcd-servers "$etcd" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$api" --cert-dir certs \
    --endpoint-reconciler-type none --token-auth-file tokens.csv --authorization-mode RBAC --disable-admission-plugins ServiceAccount \
    --service-account-issuer test --service-account-key-file accounts.key --service-account-signing-key-file accounts.key
{
    kubectl config set-cluster test --server "https://127.0.0.1:$api" --insecure-skip-tls-verify
    for user in half admin; do
        kubectl config set-credentials $user --token $user-token
        kubectl config set-context $user --cluster test --user $user
    done
    kubectl config use-context admin
} >/dev/null
eventually kubectl get --raw /readyz
start kube-controller-manager --kubeconfig .kube/config --controllers cronjob,job --secure-port 0 --leader-elect=false

for name in good bad; do kubectl create cronjob $name --image none --schedule '* * * * *' >/dev/null; done
kubectl create cronjob yearly --image none --schedule "0 0 1 $(($(date +%-m) % 12 + 1)) *" >/dev/null
kubectl patch cronjob bad -p '{"spec": {"jobTemplate": {"spec": {"backoffLimit": 0, "template": {"spec": {"restartPolicy": "Never"}}}}}}' >/dev/null
expect 'discover names the context' 'context=admin' "$(stillgreen discover || true)"
stillgreen source add kubernetes --name prod context=admin >/dev/null

end_pod() { kubectl patch "$(kubectl get pods -o name | grep "^pod/$1" | tail -1)" --subresource status -p "{\"status\": {\"phase\": \"$2\"}}"; }
has_ended() { end_pod good Succeeded && end_pod bad Failed && [[ $(reasons) == *'default/bad=failed default/good=succeeded default/yearly=new'* ]]; }
eventually has_ended
echo 'ok: a success, a failure and a job that has not been due'

kubectl patch cronjob good -p '{"spec": {"suspend": true}}' >/dev/null
kubectl delete cronjob yearly >/dev/null
expect 'a suspension and a deletion' 'default/good=paused default/yearly=vanished' "$(reasons)"

kubectl create clusterrole half --verb list --resource jobs >/dev/null
kubectl create clusterrolebinding half --clusterrole half --user half >/dev/null
sed -i 's/context: admin/context: half/' .config/stillgreen/config.yaml
expect 'a partial list fails the poll alone' 'default/bad=failed default/good=paused default/yearly=vanished source/prod=failed' "$(reasons)"
expect 'with its cause' 'cannot list resource "cronjobs"' "$(cat sync.log)"
